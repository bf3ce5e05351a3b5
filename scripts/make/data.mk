.PHONY: data

# The public data sets, into RIFFLE_DATA or else data/public. SETS="traffic video" picks some.
data:
	@$(ENV) python data/fetch.py $(SETS) $(if $(MIRROR),--mirror '$(MIRROR)')
