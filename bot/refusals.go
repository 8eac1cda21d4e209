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
	unrecorded map[refusalKind]store.Refusal
}

type refusalKind struct {
	forge   string
	verdict store.Verdict
}

// refuse counts a refusal, and returns its reason. The first of a kind is recorded at once.
func (b *Bot) refuse(req *http.Request, forge string, verdict store.Verdict, reason string) string {
	kind := refusalKind{forge, verdict}
	if first := b.refused.add(kind, req.RemoteAddr); first {
		go b.recordRefusals(context.WithoutCancel(req.Context()), kind, reason)
	}
	return reason
}

// recordRefusals goes on until a pause passes with none of the kind.
func (b *Bot) recordRefusals(ctx context.Context, kind refusalKind, reason string) {
	for r := b.refused.take(kind); r.Times > 0; r = b.refused.take(kind) {
		b.Log.Warn("webhook not taken", "from", r.From, "reason", reason, "times", r.Times)
		pause, cancel := context.WithTimeout(ctx, refusalPause)
		if err := b.Store.CountRefusal(pause, r); err != nil {
			b.Log.Warn("count refused webhooks", "error", err)
		}
		<-pause.Done()
		cancel()
	}
}

func (r *refusals) add(kind refusalKind, from string) (first bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unrecorded == nil {
		r.unrecorded = map[refusalKind]store.Refusal{}
	}
	earlier, pausing := r.unrecorded[kind]
	r.unrecorded[kind] = store.Refusal{Forge: kind.forge, Verdict: kind.verdict, Times: earlier.Times + 1, At: time.Now(), From: from}
	return !pausing
}

func (r *refusals) take(kind refusalKind) store.Refusal {
	r.mu.Lock()
	defer r.mu.Unlock()
	count := r.unrecorded[kind]
	if r.unrecorded[kind] = (store.Refusal{}); count.Times == 0 {
		delete(r.unrecorded, kind)
	}
	return count
}
