package forgetest

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"wavestack/forge"
)

var reviewBehaviours = []behaviour{
	{"a review comes with its inline comments, and can be asked for again", readsReviews},
	{"a verdict counts until it is replaced or dismissed", dismissesReviews},
	{"a reply joins its thread once, where the forge takes replies", replies},
}

func (s subject) reviews(t *testing.T, n forge.Number) []forge.Review {
	t.Helper()
	reviews, err := s.repo.Reviews(t.Context(), n)
	check(t, err)
	return reviews
}

func readsReviews(t *testing.T, s subject) {
	ctx := t.Context()
	n := s.openPull(t, "pears", Trunk).Number
	maintainer := forge.User{Login: s.Maintainer}
	want := []forge.Review{{Author: maintainer, Body: "Two things.", RequestsChanges: true, Comments: []forge.InlineComment{
		{Author: maintainer, Path: "pears.txt", Line: 2, Body: "Why second?"},
		{Author: maintainer, Path: "pears.txt", Line: 1, Body: "Why first?"},
	}}}
	s.Host.Review(n, want[0])
	for range 2 {
		check(t, s.repo.RequestReview(ctx, n, s.Maintainer))
	}
	equal(t, "the awaited reviewers", s.Host.RequestedReviewers(n), []forge.Login{s.Maintainer})
	check(t, s.repo.RequestReview(ctx, n, "no-such-user"))

	for i := range pastOnePage {
		remark := forge.Review{Author: maintainer, Body: fmt.Sprint("Remark ", i)}
		s.Host.Review(n, remark)
		want = append(want, remark)
	}
	reviews := s.reviews(t, n)
	equal(t, "the reviews", reviews, want, byLogin,
		cmpopts.IgnoreFields(forge.Review{}, "ID", "URL"), cmpopts.IgnoreFields(forge.InlineComment{}, "ID", "URL"))
	opens(t, reviews[0].URL)
	comments, err := s.repo.Comments(ctx, n)
	check(t, err)
	equal(t, "the conversation", comments, nil)
}

func dismissesReviews(t *testing.T, s subject) {
	n := s.openPull(t, "pears", Trunk).Number
	dismissed := func() []bool { return each(s.reviews(t, n), func(r forge.Review) bool { return r.Dismissed }) }
	s.Host.Review(n, forge.Review{RequestsChanges: true, Body: "No."})
	s.Host.Review(n, forge.Review{Body: "Still reading."})
	equal(t, "dismissed after a remark", dismissed(), []bool{false, false})

	s.Host.Review(n, forge.Review{Approves: true, Comments: []forge.InlineComment{{Path: "pears.txt", Line: 1, Body: "A nit."}}})
	equal(t, "dismissed after an approval", dismissed(), []bool{true, false, false})
	equal(t, "the third approves", s.reviews(t, n)[2].Approves, true)

	s.Host.Review(n, forge.Review{RequestsChanges: true, Body: "No, after all."})
	equal(t, "dismissed after a change of mind", dismissed(), []bool{true, false, true, false})

	s.Host.DismissReview(n, s.reviews(t, n)[3].ID)
	equal(t, "dismissed by hand", dismissed(), []bool{true, false, true, true})
}

func replies(t *testing.T, s subject) {
	n := s.openPull(t, "pears", Trunk).Number
	inline := func() (all []forge.InlineComment) {
		for _, review := range s.reviews(t, n) {
			all = append(all, review.Comments...)
		}
		return all
	}
	want := []forge.InlineComment{{Author: forge.User{Login: s.Maintainer}, Path: "pears.txt", Line: 2, Body: "Why second?"}}
	s.Host.Review(n, forge.Review{RequestsChanges: true, Body: "One thing.", Comments: want})
	// The second answer is to the first, which is itself a reply.
	for _, answer := range []string{"It follows the first.", "Now it says so."} {
		comments := inline()
		for range 2 {
			check(t, s.repo.Reply(t.Context(), n, comments[len(comments)-1].ID, answer))
		}
		if s.Has.Replies {
			want = append(want, forge.InlineComment{Author: s.bot(), Path: "pears.txt", Line: 2, Body: answer})
		}
	}
	equal(t, "the thread", inline(), want, byLogin, cmpopts.IgnoreFields(forge.InlineComment{}, "ID", "URL"))
	equal(t, "the verdict is dismissed", s.reviews(t, n)[0].Dismissed, false)
}
