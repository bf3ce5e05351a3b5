.PHONY: video

# FilAda's figure 13: each strategy's time a frame for each clip, and its wall time (docs/results/video.md).
video: build
	@$(ENV) python experiments/benchmarks/video.py $(RIFFLE) experiments/filada/video.toml results/video
