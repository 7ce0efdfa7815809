description: The recipe for SP-Motif, exactly as frozen, on the four splits of GOOD-Motif.
datasets: [good-motif-basis-covariate, good-motif-basis-concept, good-motif-size-covariate, good-motif-size-concept]
methods: [recipe, recipe-no-cycles]
seeds: 5
