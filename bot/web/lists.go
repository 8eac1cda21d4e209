package web

import (
	"net/http"
	"strconv"

	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

const pageSize = 50

// pager is the place of a page in its list. Next is 0 on the last page.
type pager struct{ Number, Next int }

func pageOf(r *http.Request) (pager, store.Page) {
	number, _ := strconv.ParseInt(r.FormValue("page"), 10, 24) // what is no number means the first
	p := pager{Number: max(int(number), 1)}
	return p, store.Page{Skip: (p.Number - 1) * pageSize, Size: pageSize}
}

// shelf holds the runs of some phases. Runs is the part of them that is on the page.
type shelf struct {
	Title  string
	Urgent bool
	Count  int
	// Start is the page on which the shelf starts.
	Start  int
	Runs   []store.ListedRun
	phases []run.Phase
}

func shelves() []shelf {
	return []shelf{
		{Title: "Needs a person", Urgent: true, phases: []run.Phase{run.Parked, run.Refused, run.AwaitingApproval}},
		// A run has no phase until the conductor has seen it.
		{Title: "Under way", phases: []run.Phase{"", run.Waiting, run.Judging, run.Drafting, run.Proposing, run.Building, run.Checking, run.Closing}},
		{Title: "In review", phases: []run.Phase{run.InReview}},
		{Title: "Over", phases: []run.Phase{run.Over}},
	}
}

type runsPage struct {
	Pager   pager
	Shelves []shelf
	Total   int
}

// runs pages through the shelves as through one list.
func (a *Admin) runs(r *http.Request) (runsPage, error) {
	pager, rest := pageOf(r)
	page := runsPage{Pager: pager, Shelves: shelves()}
	counts, err := a.Store.RunsByPhase(r.Context())
	for i := range page.Shelves {
		s := &page.Shelves[i]
		for _, phase := range s.phases {
			s.Count += counts[phase]
		}
		if err == nil && rest.Size > 0 && rest.Skip < s.Count {
			s.Runs, err = a.Store.RunsIn(r.Context(), s.phases, rest)
		}
		rest = store.Page{Skip: max(rest.Skip-s.Count, 0), Size: rest.Size - len(s.Runs)}
		s.Start, page.Total = page.Total/pageSize+1, page.Total+s.Count
	}
	if page.Total > pager.Number*pageSize {
		page.Pager.Next = pager.Number + 1
	}
	return page, err
}

type deliveriesPage struct {
	Pager      pager
	Deliveries []store.Delivery
	Refusals   []store.Refusal
}

func (a *Admin) deliveries(r *http.Request) (page deliveriesPage, err error) {
	pager, wanted := pageOf(r)
	wanted.Size++ // one more shows whether there is a next page
	if page.Deliveries, err = a.Store.Deliveries(r.Context(), wanted); err != nil {
		return page, err
	}
	if page.Pager = pager; len(page.Deliveries) > pageSize {
		page.Deliveries, page.Pager.Next = page.Deliveries[:pageSize], pager.Number+1
	}
	page.Refusals, err = a.Store.Refusals(r.Context())
	return page, err
}
