// Package steplog takes what a step's programs print, and hands it on each second for people to follow.
//
// Writing never waits and never fails, so a log cannot hold up the work. Half a
// secret is not recognised, so text is handed on only in whole lines and whole keys.
package steplog

import (
	"bytes"
	"io"
	"strings"
	"sync"
	"time"

	"wavestack/pipeline/gate/leak"
)

const (
	interval = time.Second
	// maxPiece bounds what is handed on at once. Of more than that, the end is kept.
	maxPiece = 256 << 10
	gap      = "[some output is left out here]\n"
)

// Log is the output of one try of a step. It is safe for concurrent use.
type Log struct {
	leaks       *leak.Scanner
	keep        func(piece string)
	stop, ended chan struct{}

	mu      sync.Mutex
	pending []byte
	speaker *command
	// cut is set if pending has lost its start.
	cut bool
}

// Open starts a log, which the caller must Close. After its first second it hands on a piece even if that is empty, as a sign of life.
func Open(leaks *leak.Scanner, keep func(piece string)) *Log {
	l := &Log{leaks: leaks, keep: keep, stop: make(chan struct{}), ended: make(chan struct{})}
	go l.follow()
	return l
}

// Command returns the writer for one command's output. Commands may run side by side, so the title is repeated when another has spoken.
func (l *Log) Command(title string) io.Writer {
	c := &command{l, title}
	_, _ = c.Write(nil) // the title shows even if nothing follows
	return c
}

type command struct {
	*Log
	title string
}

func (c *command) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.speaker != c {
		c.speaker, c.pending = c, append(c.pending, "\n"+c.title+"\n"...)
	}
	return c.add(p)
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.add(p)
}

func (l *Log) add(p []byte) (int, error) {
	if l.pending = append(l.pending, p...); len(l.pending) > maxPiece {
		l.pending, l.cut = append(l.pending[:0], l.pending[len(l.pending)-maxPiece/2:]...), true
	}
	return len(p), nil
}

// Close hands on the rest.
func (l *Log) Close() {
	close(l.stop)
	<-l.ended
}

func (l *Log) follow() {
	defer close(l.ended)
	for first, tick := true, time.Tick(interval); ; first = false {
		select {
		case <-tick:
			if piece := l.clean(l.take(wholeLines)); piece != "" || first {
				l.keep(piece)
			}
		case <-l.stop:
			if piece := l.clean(l.take(func(text []byte) int { return len(text) })); piece != "" {
				l.keep(strings.TrimSuffix(piece, "\n") + "\n")
			}
			return
		}
	}
}

// take removes as much of the pending text as ready says.
func (l *Log) take(ready func([]byte) int) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := ready(l.pending)
	text := string(l.pending[:n])
	l.pending = append(l.pending[:0], l.pending[n:]...)
	if l.cut && n > 0 {
		l.cut = false
		return gap + afterCut(text)
	}
	return text
}

const keyStart, keyEnd = "-----BEGIN", "-----END"

// wholeLines measures the lines that have ended, up to a key that has not.
func wholeLines(text []byte) int {
	const longestKey = 16 << 10
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	if start := bytes.LastIndex(text, []byte(keyStart)); start > bytes.LastIndex(text, []byte(keyEnd)) && len(text)-start < longestKey {
		return bytes.LastIndexByte(text[:start], '\n') + 1
	}
	return len(text)
}

// afterCut drops what is left of the line, or the key, in which a text was cut.
func afterCut(text string) string {
	if before, after, found := strings.Cut(text, keyEnd); found && !strings.Contains(before, keyStart) {
		text = after
	}
	_, text, _ = strings.Cut(text, "\n")
	return text
}

func (l *Log) clean(text string) string {
	if text == "" {
		return ""
	}
	return l.leaks.Redact(strings.ToValidUTF8(text, ""))
}
