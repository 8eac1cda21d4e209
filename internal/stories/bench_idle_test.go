package stories

import (
	"database/sql"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "modernc.org/sqlite"
)

// Ten runs are built for real. The settings then name their repository a hundred times, and each name gets
// a copy of their rows, a day old. So every read is of real pull requests on a real Gitea.
func BenchmarkIdle(b *testing.B) {
	const repositories, runsEach = 100, 10
	s := start(b, gitea, map[string]string{".wavestack.yaml": quickFlow})
	s.followPlan(inWaves(1, 1), func(int) {})
	for range runsEach {
		s.trigger()
		s.waitForLabel("review")
	}
	s.stopBot(syscall.SIGTERM)
	db := must(sql.Open("sqlite", "file:"+s.databaseFile()+"?_pragma=busy_timeout(10000)"))(b)
	defer db.Close()
	yesterday := time.Now().Add(-24 * time.Hour).UTC().Format(time.RFC3339)
	must(db.ExecContext(b.Context(), `UPDATE runs SET state = json_set(state, '$.shown.status_at', $1, '$.trace[#-1].started', $1)`, yesterday))(b)
	for n := 1; n < repositories; n++ {
		s.more += strings.Replace(s.forgeSettings(), s.forgeName(), fmt.Sprint("copy-", n), 1) + "\n"
		s.copyRows(db, fmt.Sprint("copy-", n))
	}
	s.sweep = "1m"
	s.startBot()
	count := func(query string) (n int) { check(b, db.QueryRowContext(b.Context(), query).Scan(&n)); return n }
	unread := func() int { return count(`SELECT count(*) FROM leases WHERE wanted > done`) }
	rest()
	s.waitAtLength("each run has been read once", unread, func() bool { time.Sleep(time.Second); return unread() == 0 })
	equal(b, "runs in review", count(`SELECT count(*) FROM runs WHERE state ->> 'phase' = 'in review'`), repositories*runsEach)
	// The runs come due evenly over their mean rest, as they do on a server that has been up for long.
	must(db.ExecContext(b.Context(), `UPDATE watches SET due_at = $1 + abs(random()) % $2`, time.Now().UnixMilli(), 90*time.Minute.Milliseconds()))(b)
	time.Sleep(2 * time.Minute)

	var share, resident, mapped samples
	for range 3 {
		before := s.processorTime()
		for range 6 {
			time.Sleep(10 * time.Second)
			resident, mapped = append(resident, s.mebibytes("VmRSS")), append(mapped, s.mebibytes("RssFile"))
		}
		share = append(share, 100*(s.processorTime()-before).Minutes())
	}
	share.report(b, "percent-of-a-core")
	resident.report(b, "MiB")
	mapped.report(b, "MiB-of-the-programs-file")
}

// copyRows gives another forge's name the runs of the story's own.
func (s *story) copyRows(db *sql.DB, forge string) {
	for _, table := range []string{"repositories", "threads", "watches", "runs"} {
		rename := ""
		if table == "runs" {
			rename = fmt.Sprintf(", id = id || '%s'", forge)
		}
		must(db.ExecContext(s.Context(), fmt.Sprintf(`CREATE TEMP TABLE copy AS SELECT * FROM %[1]s WHERE repository LIKE '%[2]s/%%';
			UPDATE copy SET repository = '%[3]s/%[4]s' %[5]s; INSERT INTO %[1]s SELECT * FROM copy; DROP TABLE copy`,
			table, s.forgeName(), forge, s.repo, rename)))(s)
	}
}

// processorTime counts the programs that the bot has run too.
func (s *story) processorTime() (total time.Duration) {
	const tick = 10 * time.Millisecond
	stat := must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.bot.Process.Pid)))(s)
	for _, ticks := range strings.Fields(string(stat))[13:17] {
		total += time.Duration(must(strconv.Atoi(ticks))(s)) * tick
	}
	return total
}

func (s *story) mebibytes(figure string) float64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.bot.Process.Pid)))(s)
	return must(strconv.ParseFloat(string(regexp.MustCompile(figure + `:\s*(\d+)`).FindSubmatch(status)[1]), 64))(s) / 1024
}
