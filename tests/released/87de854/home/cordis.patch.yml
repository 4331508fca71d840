# My own comment.
- insert:
    - id: dsh-hooks
      name: "@SITE@/dsh_realms/hosts/dsh/plugin/index.mjs"
      config:
        python: "@PYTHON@"
        reminderRemainingPct: 35
        notesDir: "my notes"
