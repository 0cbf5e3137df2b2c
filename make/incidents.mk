.PHONY: incidents test-incidents

incidents: build ## List the incidents, and mark the solved ones
	@bin/glass incident

incident-%: build $(if $(ON_KAFKA),kafka) ## Find and mend the fault of incident N (BROKER=kafka, TOOLS=kafka, WATCH=1, GLASS_LANG=ko)
	@bin/glass incident $*

test-incidents: build $(if $(ON_KAFKA),kafka) ## Prove that each incident's check tells a cure from a mistake (INCIDENTS="1 2")
	@scripts/test-incidents.sh $(INCIDENTS)
