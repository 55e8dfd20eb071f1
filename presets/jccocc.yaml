# JCCOCC-MoCA as in chapter 5 of Ke (2024). List the recordings, then run: snakemake thesis --cores 8
# The list needs the columns speaker, label, audio and transcript, and for Figure 5.5 age and sex.
corpus: {recordings: recordings.csv, language: yue}
features: [lexical, electra, {name: pause, source: tags}, emobase, egemaps, acoustic, {name: covarep, rows: all}, is10]
selection:
  prescreen: {method: pearson, keep: 1500, speaker_means: false}
  rankers:
    - {method: dfr, hidden: [512, 128, 32], class_weight: null, s: 500, p: 100}
    - {method: fir, hidden: [512, 128, 32], class_weight: null, s: 500, p: 100}
    - {method: ddr, hidden: [512, 128, 32], class_weight: null}
    - {method: dfs, hidden: [512, 128, 32], class_weight: null}
    - {method: dropout_fr, hidden: [512, 128, 32], class_weight: null}
  sizes: [500]
evaluation: {classifier: rbf_svm, class_weight: none, folds: 5, repeats: 1, test_share: 0.21}
analyses:
  draw_2: {evaluation: {test_draw: 2}}
  draw_3: {evaluation: {test_draw: 3}}
  draw_4: {evaluation: {test_draw: 4}}
  draw_5: {evaluation: {test_draw: 5}}
  honest:
    selection: {rankers: [auto], sizes: [5, 10, 15, 20, 25]}
    evaluation: {classifier: linear_svm, class_weight: balanced, repeats: 2, test_share: null}
report:
  title: JCCOCC-MoCA
  beside: honest
  note: >-
    This follows the published protocol, which departs from speechmarker's defaults. Classes are not weighted, the
    filter counts recordings and not speakers, its size is the one that did best in the thesis's own table, and
    covarep's statistics take in unvoiced frames. The analysis "honest" selects and classifies as the defaults do.
thesis: {corpus: JCCOCC-MoCA, baselines: [wav2vec2, hubert, wavlm, whisper], parts: [], quick: false}
