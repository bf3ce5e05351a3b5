.PHONY: flight

flight: build
	@PYTHONPATH=analysis $(ENV) python -m experiments.benchmarks.flight $(RIFFLE) \
		docs/results/flight.md $(if $(EARLIER),--earlier '$(EARLIER)')
