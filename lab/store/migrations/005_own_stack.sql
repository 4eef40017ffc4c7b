-- How long an outside engine took for a case, and whether a model chose the expected tool.
ALTER TABLE case_results ADD COLUMN latency_ms DOUBLE;
ALTER TABLE case_results ADD COLUMN model_choice VARCHAR;
