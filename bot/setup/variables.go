package setup

import (
	"maps"
	"os"
	"slices"
	"strings"

	"wavestack/config"
)

const tokenVariable = "GITEA_TOKEN"

// nameUnusedVariables tells the user of each secret that they gave in a variable, and that was not stored.
func (in *installer) nameUnusedVariables(settings *config.Server) {
	for _, name := range slices.Sorted(maps.Keys(settings.Forges)) {
		if f := settings.Forges[name]; f.Type == config.Gitea {
			in.nameUnused(tokenVariable, "forges."+name+".token", f.Token)
		}
	}
	if settings.Role == config.Receive || settings.CompleteAgents() != nil { // the doctor names their faults
		return
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Agents)) {
		_ = settings.ReadKey(name) // one that is missing differs from any that is given
		in.nameUnused(settings.Agents[name].Type.KeyVariable(), "agents."+name+".api_key", settings.Agents[name].APIKey)
	}
}

func (in *installer) nameUnused(variable, key string, used config.Secret) {
	switch given := strings.TrimSpace(os.Getenv(variable)); {
	case given == "":
	case used.Env == variable:
		in.say("%s is not stored, so the bot needs it at each start. To store it, put it in a file, and set %s to {file: PATH}.", variable, key)
	case given != used.Value():
		in.say("%s is ignored for %s, which is read from %s. A new value must go there.", variable, key, used.Source())
	}
}
