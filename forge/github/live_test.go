package github

import "flag"

var live = flag.Bool("live", false, "")
