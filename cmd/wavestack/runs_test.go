package main

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"wavestack/pipeline/flow"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
	"wavestack/pipeline/store"
)

func TestShowPutsEachDetailUnderItsCauseAndNamesEachGap(t *testing.T) {
	failed := func(task, detail string) run.Park {
		return run.Park{Cause: run.StageFailed, Stage: "task", Point: flow.EachTask, Subject: task, Detail: detail}
	}
	parked := &run.Run{Phase: run.Parked, Parks: []run.Park{failed("001", "no compiler"), failed("002", "no \x1b[2Jdisk")}}
	refused := &run.Run{Phase: run.Refused}
	refused.Spec.Document.Gaps = []spec.Gap{{Line: 1, Message: "there are no criteria"}}
	for want, r := range map[string]*run.Run{
		`(?ms)^Task 001 failed.*^no compiler$.*skip 001.*^Task 002 failed.*disk$.*skip 002`: parked,
		`(?m)^- .*there are no criteria$`: refused,
	} {
		var out strings.Builder
		err := describeRun(store.ListedRun{Run: r}).print(&out)
		if err != nil || !regexp.MustCompile(want).MatchString(out.String()) || strings.Contains(out.String(), "\x1b") {
			t.Errorf("got %v, and no %s in:\n%s", err, want, &out)
		}
	}
}

func TestFollowGivesAnEndedRunTheTimeOfItsEnd(t *testing.T) {
	ended := &storedRun{Run: &run.Run{Ending: run.Shipped, Ended: time.Now().Add(-time.Hour)}}
	var last runEvent
	err := ended.follow(t.Context(), func(event runEvent) error { last = event; return nil })
	if err != nil || !last.Time.Equal(ended.Run.Ended) {
		t.Errorf("got %+v, %v, want the time %s", last, err, ended.Run.Ended)
	}
}

func TestExportPrintsSecondsToTheMillisecond(t *testing.T) {
	var out strings.Builder
	err := exportTrace(&out, &run.Run{Trace: []run.Span{run.Outcome{Duration: 1894 * time.Millisecond}.Span(run.Step{})}})
	if err != nil || !strings.Contains(out.String(), `"seconds":1.894}`) {
		t.Errorf("got %s, %v", &out, err)
	}
}
