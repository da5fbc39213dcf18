# The defaults. To change one, put it in your own config.yaml: see docs/settings.md.
sources: []
exclude: []
activity: true

mempalace_command: null
palace: null
model_dir: null
extract: exchange
mine_every: 15
mine_timeout: 600
search_timeout: 10

brief_tokens: 800
prompt_recall: false
prompt_recall_tokens: 250

learnings_file: .github/copilot-instructions.md
learnings_tokens: 2000
duplicate_threshold: 0.6

team: null
