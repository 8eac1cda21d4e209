package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"wavestack/pipeline/plan"
	"wavestack/pipeline/proof"
)

var (
	interfaceFile = regexp.MustCompile(`\.([cm]?[jt]sx?|vue|svelte|astro|dart|swift|kt|html|erb|templ|py|rb|go|php)$`)
	screenPath    = regexp.MustCompile(`(?i)(^|/)(screens?|pages?|routes?|views?)/|(screen|page|route|view)\.\w+$|(^|/)app/.*\.[jt]sx$`)
	noScreen      = regexp.MustCompile(`(?i)[*?{]|(^|/)(api|components|hooks|utils|lib)/[^/]*$|/api/|\.(stories|styles?|d|types)\.\w+$|(^|/)[_+]?layout\.\w+$`)

	navigationConfig = regexp.MustCompile(`(?i)^(\w*(navigation|navigator|router)|nav|navbar|routes|urls|app[.-]routing\.module|app\.routes)([._-]?config)?$`)
	tabConfig        = regexp.MustCompile(`(?i)tabs|tab[._-]?(bar|config|navigator)`)
	routeFile        = regexp.MustCompile(`^(\+?page|[_+]?layout|route|index)$`)
	screenSuffix     = regexp.MustCompile(`(screen|page|view|route)$`)
)

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// squeezed makes OrderHistory, order-history and "order history" the same.
func squeezed(text string) string { return strings.ReplaceAll(plain(text), " ", "") }

func speaksOf(text, name string) bool { return name != "" && strings.Contains(squeezed(text), name) }

func isScreen(file string) bool {
	return interfaceFile.MatchString(file) && screenPath.MatchString(file) && !noScreen.MatchString(file) && !proof.IsTest(file)
}

// routeOf returns the path that stands for a screen: its folder if the file has a framework's fixed name.
func routeOf(file string) string {
	route := strings.TrimSuffix(file, path.Ext(file))
	for path.Dir(route) != "." && (routeFile.MatchString(path.Base(route)) || strings.ContainsAny(path.Base(route), "[$")) {
		route = path.Dir(route)
	}
	return route
}

func screenName(file string) string {
	name := squeezed(path.Base(routeOf(file)))
	if short := screenSuffix.ReplaceAllString(name, ""); len(short) > 3 {
		return short
	}
	return name
}

// parents returns the best files to link a screen from, of the first kind that the project has.
// The origin is where the criterion says that the user comes from.
func parents(screen, origin string, task plan.Task, paths []string) []string {
	folder := path.Dir(routeOf(screen))
	isBarrel := func(file string) bool {
		return path.Dir(file) == folder && slices.Contains([]string{"index.ts", "index.js", "__init__.py"}, path.Base(file))
	}
	isTabs := func(file string) bool { return tabConfig.MatchString(stem(file)) }
	isConfig := func(file string) bool {
		name := stem(file)
		if name == "index" {
			name = strings.TrimSuffix(path.Base(path.Dir(file)), "routes") // routes/index is a screen
		}
		return navigationConfig.MatchString(name) && !isTabs(file)
	}
	isParentRoute := func(file string) bool {
		return screenPath.MatchString(file) && !isBarrel(file) && (routeOf(file) == folder || isScreen(file) && speaksOf(origin, screenName(file)))
	}
	for _, is := range []func(string) bool{isConfig, isParentRoute, isBarrel, isTabs} {
		found := slices.DeleteFunc(slices.Clone(paths), func(file string) bool {
			return !interfaceFile.MatchString(file) || !is(file) || proof.IsTest(file)
		})
		if len(found) == 0 {
			continue
		}
		found = best(found, func(file string) int { return oneIf(slices.Contains(task.Files, file)) })
		found = best(found, func(file string) int { return sharedFolders(file, screen) })
		return best(found, func(file string) int {
			return oneIf(speaksOf(origin, strings.TrimSuffix(screenName(file), "navigator")))
		})
	}
	return nil
}

// best keeps the files with the highest score.
func best(files []string, score func(string) int) []string {
	top := 0
	for _, file := range files {
		top = max(top, score(file))
	}
	return slices.DeleteFunc(files, func(file string) bool { return score(file) < top })
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func sharedFolders(a, b string) (n int) {
	x, y := strings.Split(a, "/"), strings.Split(b, "/")
	for n < min(len(x), len(y))-1 && x[n] == y[n] {
		n++
	}
	return n
}
