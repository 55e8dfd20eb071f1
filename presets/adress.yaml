# ADReSS as in chapter 4 of Ke (2024). Give `root`, then run: snakemake thesis --cores 8
corpus: {layout: adress, root: ADReSS-IS2020-data, language: en}
features: [linguistic, bert, {name: pause, source: words}]
selection:
  prescreen: {method: mutual_info, keep: 50, speaker_means: false}
  rankers:
    - &network {method: ddr, hidden: [128, 32], class_weight: null}
    - {<<: *network, method: dfs}
    - {<<: *network, method: dropout_fr}
    - {<<: *network, method: fir}
  sizes: [5, 10, 15, 20, 25]
  headline_size: 5
evaluation: {classifier: linear_svm, class_weight: none, folds: 10, repeats: 25}
analyses:
  honest:
    selection: {rankers: [auto], sizes: [5, 10, 15, 20, 25]}
    evaluation: {classifier: linear_svm, class_weight: balanced, folds: 5, repeats: 2}
report:
  title: ADReSS
  beside: honest
  note: >-
    This follows the published protocol, which departs from speechmarker's defaults. Classes are not weighted, and
    the headline's size is the one that did best in the thesis's own table, so on that corpus it is flattered.
    The analysis "honest" selects and classifies as the defaults do.
thesis: {corpus: ADReSS, parts: [], quick: false}
