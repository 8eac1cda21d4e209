# US dollars for a million tokens, from the list of models in opencode 1.19.5 (`opencode models --verbose`).
# A prompt of more tokens than `above` costs what `then` says.

claude-fable-5: {input: 10, output: 50, cache_read: 1, cache_write: 12.5}
claude-fable-5-1: {input: 10, output: 50, cache_read: 0.25, cache_write: 12.5}
claude-opus-4-5: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25}
claude-opus-4-6: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25}
claude-opus-4-7: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25}
claude-opus-4-8: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25}
claude-opus-5: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25}
claude-opus-5-5: {input: 4, output: 20, cache_read: 0.2, cache_write: 5}
claude-sonnet-4-5: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75}
claude-sonnet-4-6: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75}
claude-sonnet-5: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5}
claude-sonnet-5-5: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5}
claude-haiku-4-5: {input: 1, output: 5, cache_read: 0.1, cache_write: 1.25}
claude-haiku-5-5: {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, above: 100000, then: {input: 0.5, output: 2.5, cache_read: 0.05, cache_write: 0.625}}

# These three are as Claude Code 2.1.358 reports them.
claude-fable-5-2: {input: 8, output: 40, cache_read: 0.2, cache_write: 10}
claude-opus-5-6: {input: 4, output: 20, cache_read: 0.2, cache_write: 5}
claude-sonnet-5-6: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5}

# An update of Claude Code moves its aliases to new versions. Those get their family's highest price above.
claude-fable: {input: 10, output: 50, cache_read: 1, cache_write: 12.5}
claude-opus: {input: 5, output: 25, cache_read: 0.5, cache_write: 6.25}
claude-sonnet: {input: 3, output: 15, cache_read: 0.3, cache_write: 3.75}
claude-haiku: {input: 1, output: 5, cache_read: 0.1, cache_write: 1.25}

gpt-5: {input: 1.25, output: 10, cache_read: 0.125}
gpt-5-mini: {input: 0.25, output: 2, cache_read: 0.025}
gpt-5.3-codex: {input: 1.75, output: 14, cache_read: 0.175}
gpt-5.4: {input: 2.5, output: 15, cache_read: 0.25, above: 272000, then: {input: 5, output: 22.5, cache_read: 0.5}}
gpt-5.4-mini: {input: 0.75, output: 4.5, cache_read: 0.075}
gpt-5.5: {input: 5, output: 30, cache_read: 0.5, above: 272000, then: {input: 10, output: 45, cache_read: 1}}
gpt-5.6-sol: {input: 4, output: 20, cache_read: 0.4, cache_write: 5, above: 272000, then: {input: 8, output: 30, cache_read: 0.8, cache_write: 10}}
gpt-5.6-terra: {input: 2, output: 12, cache_read: 0.2, cache_write: 2.5, above: 272000, then: {input: 4, output: 18, cache_read: 0.4, cache_write: 5}}
gpt-5.6-luna: {input: 0.2, output: 1.2, cache_read: 0.02, cache_write: 0.25, above: 272000, then: {input: 0.4, output: 1.8, cache_read: 0.04, cache_write: 0.5}}
gpt-6-astra: {input: 10, output: 50, cache_read: 1, cache_write: 12.5, above: 272000, then: {input: 20, output: 75, cache_read: 2, cache_write: 25}}
gpt-6-sol: {input: 2, output: 10, cache_read: 0.2, cache_write: 2.5, above: 272000, then: {input: 4, output: 15, cache_read: 0.4, cache_write: 5}}
gpt-6-luna: {input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, above: 272000, then: {input: 0.2, output: 0.75, cache_read: 0.02, cache_write: 0.25}}
gpt-6.1-sol: {input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, above: 272000, then: {input: 4, output: 15, cache_read: 0.2, cache_write: 5}}
gpt-6.1-terra: {input: 1, output: 5, cache_read: 0.05, cache_write: 1.25, above: 272000, then: {input: 2, output: 7.5, cache_read: 0.1, cache_write: 2.5}}

gemini-2.5-pro: {input: 1.25, output: 10, cache_read: 0.125, above: 200000, then: {input: 2.5, output: 15, cache_read: 0.25}}
gemini-2.5-flash: {input: 0.3, output: 2.5, cache_read: 0.03}
gemini-2.5-flash-lite: {input: 0.1, output: 0.4, cache_read: 0.01}
gemini-3-flash-preview: {input: 0.5, output: 3, cache_read: 0.05}
gemini-3.1-pro-preview: {input: 2, output: 12, cache_read: 0.2, above: 200000, then: {input: 4, output: 18, cache_read: 0.4}}
gemini-3.1-pro-preview-customtools: {input: 2, output: 12, cache_read: 0.2, above: 200000, then: {input: 4, output: 18, cache_read: 0.4}}
gemini-3.1-flash-lite: {input: 0.25, output: 1.5, cache_read: 0.025}
gemini-3.5-flash: {input: 1.5, output: 9, cache_read: 0.15}
gemini-3.5-flash-lite: {input: 0.3, output: 2.5, cache_read: 0.03}
gemini-3.8-flash: {input: 0.75, output: 3.75, cache_read: 0.075}
gemini-4-argon: {input: 2, output: 10, cache_read: 0.1}
