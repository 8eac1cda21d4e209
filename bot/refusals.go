package bot

import (
	"context"
	"net/http"
	"sync"
	"time"

	"wavestack/pipeline/store"
)

// refusalPause is the least time between two records of one kind of refusal.
const refusalPause = 10 * time.Second

// refusals counts in memory the deliveries that were refused. Anyone can send those, so however
// many come, each kind costs one line of log and one small write in each pause.
type refusals struct {
	mu sync.Mutex
	// unrecorded has an entry for each kind that is in its pause.
	unrecorded map[refusalKind]refusal
}

// refusal is a count, and the reason that its last delivery was given.
type refusal struct {
	store.Refusal
	reason string
}

type refusalKind struct {
	forge   string
	verdict store.Verdict
}

// refuse counts a refusal, and returns its reason. The first of a kind is recorded at once.
func (b *Bot) refuse(req *http.Request, forge string, verdict store.Verdict, reason string) string {
	kind := refusalKind{forge, verdict}
	if first := b.refused.add(kind, req.RemoteAddr, reason); first {
		go b.recordRefusals(context.WithoutCancel(req.Context()), kind)
	}
	return reason
}

// recordRefusals goes on until a pause passes with none of the kind.
func (b *Bot) recordRefusals(ctx context.Context, kind refusalKind) {
	for r := b.refused.take(kind); r.Times > 0; r = b.refused.take(kind) {
		b.Log.Warn("webhook not taken", "from", r.From, "reason", r.reason, "times", r.Times)
		pause, cancel := context.WithTimeout(ctx, refusalPause)
		if err := b.Store.CountRefusal(pause, r.Refusal); err != nil {
			b.Log.Warn("count refused webhooks", "error", err)
		}
		<-pause.Done()
		cancel()
	}
}

func (r *refusals) add(kind refusalKind, from, reason string) (first bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unrecorded == nil {
		r.unrecorded = map[refusalKind]refusal{}
	}
	earlier, pausing := r.unrecorded[kind]
	r.unrecorded[kind] = refusal{store.Refusal{Forge: kind.forge, Verdict: kind.verdict, Times: earlier.Times + 1, At: time.Now(), From: from}, reason}
	return !pausing
}

func (r *refusals) take(kind refusalKind) refusal {
	r.mu.Lock()
	defer r.mu.Unlock()
	count := r.unrecorded[kind]
	if r.unrecorded[kind] = (refusal{}); count.Times == 0 {
		delete(r.unrecorded, kind)
	}
	return count
}
