# The usual recipe for long-tailed CIFAR-10 (Cao et al., 2019). It needs a GPU, and has not been run.
#   shiftproof run --cores all --configfile examples/resnet32_longtail.yaml
# Their code trains on all the rows and reports the best test epoch. Here a fifth is for validation,
# which picks the epoch, so expect lower figures.
preset: longtail
results: results/resnet32
methods: [erm, ldam, ldam_drw]
network: resnet32
width: 16
epochs: 200
batch_size: 128
learning_rate: 0.1
weight_decay: 0.0002
clip_norm: null
schedule: step
step_decay: 0.01
warmup: 5
augment: true
