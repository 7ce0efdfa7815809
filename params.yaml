# What `./run`, `snakemake` and `dvc repro` run. docs/settings.md explains them, and docs/reference lists every key.
# `graphshift list` shows the methods, the data sets and the studies that ship with graphshift.

study: quick # any study below, or a shipped one such as molhiv, laptop or paper
mlflow: true # copy each stage's record into MLflow while the workflow runs
plugins: [] # Python files with methods, backbones or data sets of your own

studies:
  quick:
    base: quick # a shipped study gives whatever is not set here, such as each method's settings for each data set
    description: CVG against ERM on the most biased SP-Motif. A few minutes, and no network.
    datasets: [spmotif-0.9] # every method runs on every data set, once for each seed
    methods: [erm, cvg] # the others are tested against the first
    seeds: [0, 1, 2]
    model: # the network that every method builds on
      backbone: leconv
      layers: 4
      width: 64
      readout: mean # how a graph's nodes become one vector: mean, sum or max
      dropout: 0.0
    training:
      epochs: 20 # the one with the best validation score is kept
      batch_size: 32
      lr: 0.001
    method_settings:
      cvg:
        nodes: 5 # in each generated graph
        beta_r: 1.0 # the weight of the regularisation
        beta_g: 1.0 # the weight of the generation loss
    tuning:
      trials: 0 # for each method and data set, chosen on validation; 0 is no tuning

  # short-paper: {base: paper, seeds: 3, training: {epochs: 100}}

# A name with a `base` is a variant: that method or data set, with some settings changed. A study can list it.
methods:
  vrex-penalties: {base: vrex, grid: {penalty: [0.01, 0.1, 1]}} # a grid makes a variant for each value

datasets:
  spmotif-0.8: {base: spmotif, bias: 0.8}
  # my-assay: {base: file, path: assay.csv, target: active}
