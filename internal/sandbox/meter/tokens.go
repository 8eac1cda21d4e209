package meter

// Tokens are counted by what they cost. No token is in two of the counts.
type Tokens struct {
	Input      int64 `json:"input,omitempty"`
	Output     int64 `json:"output,omitempty"`
	CacheRead  int64 `json:"cache_read,omitempty"`
	CacheWrite int64 `json:"cache_write,omitempty"`
}

// Total is the sum of the counts.
func (t Tokens) Total() int64 { return t.prompt() + t.Output }

func (t Tokens) prompt() int64 { return t.Input + t.CacheRead + t.CacheWrite }

// weight counts a cached token as the tenth that it usually costs, since each turn reads all earlier ones again.
func (t Tokens) weight() int64 { return t.Input + t.Output + t.CacheWrite + t.CacheRead/10 }

func (t *Tokens) add(more Tokens) {
	t.Input += more.Input
	t.Output += more.Output
	t.CacheRead += more.CacheRead
	t.CacheWrite += more.CacheWrite
}

// usage has the fields of all four formats. A reply fills those of one.
type usage struct {
	// Anthropic's messages and OpenAI's responses.
	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`

	// Anthropic counts cached tokens beside the input.
	CacheRead     int64 `json:"cache_read_input_tokens"`
	CacheWrite    int64 `json:"cache_creation_input_tokens"`
	CacheCreation struct {
		ForAnHour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`

	// OpenAI counts them as a part of it, in responses and in chat completions.
	InputDetails  cacheDetails `json:"input_tokens_details"`
	Prompt        int64        `json:"prompt_tokens"`
	PromptDetails cacheDetails `json:"prompt_tokens_details"`
	Completion    int64        `json:"completion_tokens"`

	// So does Gemini, which counts thoughts beside the output.
	PromptTokenCount, ToolUsePromptTokenCount, CachedContentTokenCount int64
	CandidatesTokenCount, ThoughtsTokenCount                           int64
}

type cacheDetails struct {
	Read  int64 `json:"cached_tokens"`
	Write int64 `json:"cache_write_tokens"`
}

// tokens takes the greater of two names for one count, because a gateway may fill in both.
func (u usage) tokens() Tokens {
	read := max(u.InputDetails.Read, u.PromptDetails.Read, u.CachedContentTokenCount)
	written := max(u.InputDetails.Write, u.PromptDetails.Write)
	if u.Prompt > 0 { // LiteLLM counts them in the prompt, under Anthropic's name
		written = max(written, u.CacheWrite)
	}
	return Tokens{
		Input:      max(max(u.Input, u.Prompt, u.PromptTokenCount+u.ToolUsePromptTokenCount)-read-written, 0),
		Output:     max(u.Output, u.Completion, u.CandidatesTokenCount+u.ThoughtsTokenCount),
		CacheRead:  max(read, u.CacheRead),
		CacheWrite: max(written, u.CacheWrite),
	}
}
