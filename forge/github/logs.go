package github

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
)

// What Explain gives ends up in a brief, so each part of it is kept short.
const (
	maxOutputPart = 8 << 10
	maxLogEnd     = 16 << 10
)

// Explain does without a log that has expired or is out of reach: the check's own output is still worth having.
func (r *repo) Explain(ctx context.Context, status forge.Status) (string, error) {
	if status.ID == 0 {
		return "", nil
	}
	run, _, err := r.api.Checks.GetCheckRun(ctx, r.owner, r.name, status.ID)
	if err != nil {
		return "", explain("read the check "+status.Name, err)
	}
	failures, err := r.failuresOf(ctx, run)
	if err != nil {
		return "", explain("read the annotations of "+status.Name, err)
	}
	parts := convert([]string{run.Output.GetTitle(), run.Output.GetSummary(), run.Output.GetText(), failures},
		func(part string) string { return clip(strings.TrimSpace(part), maxOutputPart) })
	if isJob(run) { // which has the id of its check run
		switch end, err := r.jobLogEnd(ctx, run.GetID()); {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case errors.Is(err, forge.ErrUnavailable):
			return "", err
		case err != nil:
			parts = append(parts, fmt.Sprintf("The job's log is missing (%v).", err))
		case end != "":
			parts = append(parts, "The end of the job's log:", end)
		}
	}
	return strings.Join(slices.Compact(slices.DeleteFunc(parts, func(part string) bool { return part == "" })), "\n\n"), nil
}

// failuresOf lists the annotations that mark a failure, which are all that some linters print.
func (r *repo) failuresOf(ctx context.Context, run *sdk.CheckRun) (string, error) {
	if run.Output.GetAnnotationsCount() == 0 {
		return "", nil
	}
	annotations, err := r.list[*sdk.CheckRunAnnotation](ctx, r.path("/check-runs/%d/annotations", run.GetID()), nil)
	var lines strings.Builder
	for _, a := range annotations {
		if a.GetAnnotationLevel() == "failure" {
			fmt.Fprintf(&lines, "%s:%d: %s\n", a.GetPath(), a.GetStartLine(), a.GetMessage())
		}
	}
	return lines.String(), err
}

func (r *repo) jobLogEnd(ctx context.Context, job int64) (string, error) {
	resp, err := r.call(ctx, http.MethodGet, r.path("/actions/jobs/%d/logs", job), nil, nil)
	if statusOf(err) != http.StatusFound {
		return "", explain("find it", err)
	}
	address, err := resp.Location()
	if err == nil {
		var end string
		if end, err = r.download(ctx, address.String()); err == nil {
			return end, nil
		}
	}
	return "", explain("download it", err)
}

// download goes round the login: the address is signed, and its host must not see the token.
func (r *repo) download(ctx context.Context, address string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	resp, err := (&http.Client{Transport: r.transport.network, Timeout: requestTimeout}).Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return "", &refusal{resp.StatusCode, http.StatusText(resp.StatusCode)}
	}
	return logEnd(resp.Body)
}

// logEnd returns what leads up to a log's last error, or else its end. After the
// error comes the job's clean-up, which with service containers can be long.
func logEnd(log io.Reader) (string, error) {
	var read, failure []byte
	for lines := bufio.NewReaderSize(log, maxLogEnd); ; {
		line, err := lines.ReadSlice('\n')
		read = append(read, line...)
		read = read[max(0, len(read)-maxLogEnd):]
		if bytes.Contains(line, []byte("##[error]")) {
			failure = read // appending never changes what is there
		}
		switch {
		case err == nil, errors.Is(err, bufio.ErrBufferFull):
		case !errors.Is(err, io.EOF):
			return "", err
		case failure != nil:
			return tidy(failure), nil
		default:
			return tidy(read), nil
		}
	}
}

// logNoise is the time at the start of each line, and colours.
var logNoise = regexp.MustCompile(`(?m)^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z |\x1b\[[\d;]*m|\r`)

// tidy starts at a whole line.
func tidy(end []byte) string {
	text := bytes.TrimSpace(end)
	if _, rest, found := bytes.Cut(text, []byte("\n")); found && len(end) == maxLogEnd {
		text = rest
	}
	return strings.ToValidUTF8(string(logNoise.ReplaceAll(text, nil)), "")
}
