package stories

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"wavestack/internal/testtool"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the dashboard: light, dark and on a phone")

// browser is one tab of a real Chromium.
type browser struct {
	testing.TB
	ctx context.Context
}

func openBrowser(tb testing.TB) *browser {
	tb.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testtool.Path(tb, "chromium")),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.WindowSize(1200, 800))
	if os.Geteuid() == 0 { // it does not start as root otherwise
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	tb.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	tb.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	tb.Cleanup(cancel)
	b := &browser{tb, ctx}
	tb.Cleanup(func() {
		if tb.Failed() {
			tb.Log("The page:\n" + b.text("body"))
		}
	})
	return b
}

func evaluate[T any](b *browser, script string) T {
	b.Helper()
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[T](script)))(b)
}

func (b *browser) visit(url string) { b.Helper(); check(b, chromedp.Do(b.ctx, chromedp.Navigate(url))) }

// follow goes where the first link that fits the selector leads.
func (b *browser) follow(selector string) {
	b.Helper()
	b.visit(evaluate[string](b, fmt.Sprintf(`document.querySelector(%q).href`, selector)))
}

// text is that of all elements that fit the selector, on one line.
func (b *browser) text(selector string) string {
	b.Helper()
	return evaluate[string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join(" ").replace(/\s+/g, " ").trim()`, selector))
}

// inspect checks that the page fits a phone, and takes its pictures if they are wanted.
func (b *browser) inspect(name string) {
	b.Helper()
	check(b, chromedp.Do(b.ctx, chromedp.EmulateViewport(390, 800)))
	equal(b, "the width of "+name+" on a phone", evaluate[int](b, `document.documentElement.scrollWidth`), 390)
	b.photograph(name+"-phone", "light")
	check(b, chromedp.Do(b.ctx, chromedp.EmulateViewport(1200, 700)))
	b.photograph(name+"-dark", "dark")
	b.photograph(name+"-light", "light")
}

func (b *browser) photograph(name, scheme string) {
	b.Helper()
	if *screenshots == "" {
		return
	}
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}))(b)
	check(b, os.WriteFile(filepath.Join(*screenshots, name+".png"), must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))(b), 0o644))
}
