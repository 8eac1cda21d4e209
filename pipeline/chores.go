package pipeline

import "context"

// chore is a short action that a session does itself, under its thread's lease.
// Each changes the state so that it is not wanted again, and can be repeated after a crash.
type chore string

// These chores write nothing to the forge. They are done first, because until then the steps on an agenda are not final.
const (
	setUp           chore = "set up"
	adoptPlan       chore = "adopt the plan"
	reviewPlan      chore = "hold the plan against the rules"
	returnTasks     chore = "send tasks back"
	renewJudgements chore = "renew the verifier's judgements"
	makeCheckpoints chore = "make checkpoints"
	startWave       chore = "start a wave"
	baseTasks       chore = "prepare tasks"
	recallTasks     chore = "take back head starts"
	mergeWave       chore = "merge a wave"
	stackWave       chore = "stack a wave"
	moveOn          chore = "move on to the next stage"
	startVerifying  chore = "start on the finished stack"
	placeFix        chore = "place a fix"
	addRecords      chore = "add the records"
	proposeStack    chore = "restack"
	followTrunk     chore = "follow the trunk"
	startFixes      chore = "start fixes"
	fixChecks       chore = "start a fix of the checks"
	repairLayer     chore = "start a repair"
	rejectFix       chore = "take back a fix"
	dropFixes       chore = "drop fixes"
	finishRun       chore = "finish"
)

// These write to the forge, so the state is saved before each.
const (
	fileTicket      chore = "file a ticket"
	closeObsolete   chore = "close the old plan's tickets"
	closeTickets    chore = "close tickets"
	retargetPulls   chore = "retarget pull requests"
	pushLayers      chore = "push the stack"
	openPull        chore = "open a pull request"
	linkPulls       chore = "link the pull requests"
	markLayers      chore = "set a status"
	answerFixes     chore = "answer a review"
	closeEmptyPulls chore = "close an empty pull request"
	pruneBranches   chore = "delete merged branches"
	pushCheckpoints chore = "push checkpoints"
	endRun          chore = "end the run"
)

type action func(*Session, context.Context) error

var localChores = map[chore]action{
	setUp:           (*Session).setUp,
	adoptPlan:       (*Session).adoptPlan,
	reviewPlan:      (*Session).reviewPlan,
	returnTasks:     (*Session).returnTasks,
	renewJudgements: (*Session).renewJudgements,
	makeCheckpoints: (*Session).makeCheckpoints,
	startWave:       (*Session).startWave,
	baseTasks:       (*Session).baseTasks,
	recallTasks:     (*Session).recallTasks,
	mergeWave:       (*Session).mergeWave,
	stackWave:       (*Session).stackWave,
	moveOn:          (*Session).moveOn,
	startVerifying:  (*Session).startVerifying,
	placeFix:        (*Session).placeFix,
	addRecords:      (*Session).addRecords,
	proposeStack:    (*Session).proposeStack,
	followTrunk:     (*Session).followTrunk,
	startFixes:      (*Session).startFixes,
	fixChecks:       (*Session).fixChecks,
	repairLayer:     (*Session).repairLayer,
	rejectFix:       (*Session).rejectFix,
	dropFixes:       (*Session).dropFixes,
	finishRun:       (*Session).finishRun,
}

var forgeChores = map[chore]action{
	fileTicket:      (*Session).fileTicket,
	closeObsolete:   (*Session).closeObsolete,
	closeTickets:    (*Session).closeTickets,
	retargetPulls:   (*Session).retargetPulls,
	pushLayers:      (*Session).pushLayers,
	openPull:        (*Session).openPull,
	linkPulls:       (*Session).linkPulls,
	markLayers:      (*Session).markLayers,
	answerFixes:     (*Session).answerFixes,
	closeEmptyPulls: (*Session).closeEmptyPulls,
	pruneBranches:   (*Session).pruneBranches,
	pushCheckpoints: (*Session).pushCheckpoints,
	endRun:          (*Session).endRun,
}
