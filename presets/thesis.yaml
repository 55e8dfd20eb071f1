# The thesis's experiments on open data. `speechmarker check` says how long they will take.
thesis:
  quick: false       # true runs a tenth of the steps, and marks the tables
  # data: ~/open     # a folder that holds the data already; otherwise it is downloaded
