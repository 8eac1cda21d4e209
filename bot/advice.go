package bot

import (
	"errors"
	"fmt"

	"wavestack/config"
	"wavestack/forge"
)

// advise adds the fix to a forge's error: the one for its kind, or else the one that is given.
func advise(err error, fix string) error {
	switch {
	case errors.Is(err, forge.ErrUnavailable):
		fix = "check that the forge runs, and the scheme, host and port of its url"
	case errors.Is(err, forge.ErrNoForge):
		fix = "give the address of its front page, like https://git.example.com, with no repository and no /api/v1"
	case errors.Is(err, forge.ErrLogin):
		fix = "the bot's token or key is mistyped, expired or revoked, and needs replacing"
	case errors.Is(err, forge.ErrScope):
		fix = "make a token with the scopes " + config.GiteaScopes
	}
	return fmt.Errorf("%w: %s", err, fix)
}
