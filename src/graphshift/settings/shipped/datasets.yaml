# Variants, which any study can name. docs/datasets.md lists the settings.
spmotif-balanced: {base: spmotif}
spmotif-0.5: {base: spmotif, bias: 0.5}
spmotif-0.7: {base: spmotif, bias: 0.7}
spmotif-0.9: {base: spmotif, bias: 0.9}
spmotif-cor-balanced: {base: spmotif-cor}
spmotif-cor-0.5: {base: spmotif-cor, bias: 0.5}
spmotif-cor-0.7: {base: spmotif-cor, bias: 0.7}
spmotif-cor-0.9: {base: spmotif-cor, bias: 0.9}
undirected-balanced: {base: spmotif-balanced, directed: false}
undirected-0.5: {base: spmotif-0.5, directed: false}
undirected-0.7: {base: spmotif-0.7, directed: false}
undirected-0.9: {base: spmotif-0.9, directed: false}
largest-balanced: {base: spmotif-balanced, split: {validate_on_largest: 0.2}}
largest-0.9: {base: spmotif-0.9, split: {validate_on_largest: 0.2}}
spmotif-released-0.9: {base: spmotif-0.9, preset: released}
spmotif-small: {base: spmotif-0.9, split: {max_train: 3000, max_val: 1000, max_test: 2000}}
spmotif-tiny: {base: spmotif-0.9, scale: 0.02}
molhiv-quarter: {base: molhiv, split: {max_train: 8000}}
good-motif-basis-covariate: {base: good-motif, domain: basis, shift: covariate}
good-motif-basis-concept: {base: good-motif, domain: basis, shift: concept}
good-motif-basis-no-shift: {base: good-motif, domain: basis, shift: no-shift}
good-motif-size-covariate: {base: good-motif, domain: size, shift: covariate}
good-motif-size-concept: {base: good-motif, domain: size, shift: concept}
good-motif-size-no-shift: {base: good-motif, domain: size, shift: no-shift}
good-hiv-scaffold-covariate: {base: good-hiv, domain: scaffold, shift: covariate}
good-hiv-scaffold-concept: {base: good-hiv, domain: scaffold, shift: concept}
good-hiv-scaffold-no-shift: {base: good-hiv, domain: scaffold, shift: no-shift}
good-hiv-size-covariate: {base: good-hiv, domain: size, shift: covariate}
good-hiv-size-concept: {base: good-hiv, domain: size, shift: concept}
good-hiv-size-no-shift: {base: good-hiv, domain: size, shift: no-shift}

# Settings that apply only in the shipped studies, and in those based on them.
cora-links: {max_neighbours: 10}
