# AD2021 as in chapter 4 of Ke (2024). Give `root`, then run: snakemake thesis --cores 8
corpus: {layout: ad2021, root: AD2021, language: zh}
features: [lexical, bert, acoustic, {name: covarep, rows: all}, is10, {name: pause, detector: energy}]
selection:
  prescreen: {method: mutual_info, keep: 100, speaker_means: false}
  rankers:
    - &network {method: ddr, hidden: [128, 128, 32], class_weight: null}
    - {<<: *network, method: dfs}
    - {<<: *network, method: dropout_fr}
    - {<<: *network, method: fir}
  sizes: [5, 10, 15, 20, 25, 30, 35, 40, 45, 50]
  headline_size: 30
evaluation: {classifier: rbf_svm, class_weight: none, folds: 10, repeats: 10}
analyses:
  honest:
    selection: {rankers: [auto], sizes: [5, 10, 15, 20, 25]}
    evaluation: {classifier: linear_svm, class_weight: balanced, folds: 5, repeats: 2}
report:
  title: AD2021
  beside: honest
  note: >-
    This follows the published protocol, which departs from speechmarker's defaults. Classes are not weighted, and
    the headline's size is the one that did best in the thesis's own table, so on that corpus it is flattered.
    The filter counts recordings and not speakers, and covarep's statistics take in unvoiced frames.
    The analysis "honest" selects and classifies as the defaults do.
thesis: {corpus: AD2021, parts: [], quick: false}
