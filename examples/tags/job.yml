tool: blast
user: ann@example.org
history_tags: [sensitive]
