# The experiment with transformer models (docs/text.md). Only these targets install their environment.
.PHONY: models text

models:
	@RIFFLE_ENV=models $(ENV) true

# ITEMS=N takes another number of tweets.
text: build models
	@RIFFLE_PYTHON_ENV=.pixi/envs/models $(ENV) python experiments/text/compare.py $(RIFFLE) \
		results/text $(if $(ITEMS),--items $(ITEMS))
