description: The recipe where edges run both ways, so that in-degrees no longer tell the motifs apart.
datasets: [undirected-balanced, undirected-0.5, undirected-0.7, undirected-0.9]
methods: [recipe, recipe-no-cycles]
seeds: 5
model: {backbone: leconv, layers: 4, width: 64} # the network and budget of `quick`
training: {epochs: 20}
