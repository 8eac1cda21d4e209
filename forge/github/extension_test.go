package github

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	sdk "github.com/google/go-github/v62/github"
)

// The exit codes that gh-stack documents.
const (
	exitGeneral     = 1
	exitAPI         = 4
	exitArguments   = 5
	exitUnavailable = 9
)

// A test tells the extension how to misbehave with a file in HOME, since the adapter passes on no other variable.
const (
	moodFile = "mood"
	callFile = "calls"

	honest   = ""
	lying    = "exits 0 and does nothing"
	failing  = "fails and does nothing"
	halfDone = "fails after the first two"
)

type extensionCall struct {
	Args, Env []string
}

// playExtension is `gh stack link` with numbers, as the test binary does it when gh starts it under that name.
func playExtension(args []string) (exit int) {
	home := os.Getenv("HOME")
	mood, _ := os.ReadFile(filepath.Join(home, moodFile))
	calls, err := os.OpenFile(filepath.Join(home, callFile), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return exitGeneral
	}
	defer calls.Close()
	flags := flag.NewFlagSet("link", flag.ContinueOnError)
	base := flags.String("base", "", "")
	if json.NewEncoder(calls).Encode(extensionCall{args, os.Environ()}) != nil ||
		len(args) == 0 || args[0] != "link" || flags.Parse(args[1:]) != nil || flags.NArg() < 2 {
		return exitGeneral
	}
	var numbers []int
	for _, arg := range flags.Args() {
		n, err := strconv.Atoi(arg)
		if err != nil {
			return exitArguments
		}
		numbers = append(numbers, n)
	}
	switch string(mood) {
	case lying:
		return 0
	case failing:
		return exitAPI
	case halfDone:
		link(*base, numbers[:2])
		return exitAPI
	}
	return link(*base, numbers)
}

func link(base string, numbers []int) (exit int) {
	client := sdk.NewClient(nil).WithAuthToken(os.Getenv("GH_ENTERPRISE_TOKEN"))
	host := os.Getenv("GH_HOST")
	client.BaseURL = &url.URL{Scheme: "http", Host: host, Path: "/api/v3/repos" + os.Getenv("GH_REPO")[len(host):] + "/"}
	call := func(method, path string, body, reply any) int {
		req, err := client.NewRequest(method, path, body)
		if err == nil {
			_, err = client.Do(context.Background(), req, reply)
		}
		switch {
		case err == nil:
			return 0
		case statusOf(err) == http.StatusNotFound:
			return exitUnavailable
		}
		return exitAPI
	}
	var stacks []nativeStack
	if exit := call(http.MethodGet, "stacks", nil, &stacks); exit != 0 {
		return exit
	}
	path := "stacks"
	if slices.ContainsFunc(stacks, func(s nativeStack) bool { return int(s.Number) == numbers[0] }) {
		path, numbers = fmt.Sprintf("stacks/%d/add", numbers[0]), numbers[1:]
	} else if base == "" { // outside a clone, it cannot know the trunk
		return exitGeneral
	}
	return call(http.MethodPost, path, map[string][]int{"pull_requests": numbers}, nil)
}
