# The demo study. docs/config.md lists every key.
corpus:
  recordings: data/recordings.csv
  positive: affected
features: [egemaps, is10, emobase, pause, linguistic, lexical, fluency, bert]
selection:
  rankers: [auto, dfr, ddr]
evaluation: {folds: 5, repeats: 1}
report:
  title: speechmarker demo
  note: >-
    This corpus is simulated: text-to-speech voices, with longer pauses, slower speech, more pronouns and
    more repetitions planted in one group. It says nothing about any person or disease.
