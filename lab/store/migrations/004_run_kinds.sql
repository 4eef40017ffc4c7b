-- A replay's cases are turns, and an A/B arm's are tasks. Each has figures that a suite's cases lack.
ALTER TABLE case_results ADD COLUMN kind VARCHAR DEFAULT 'suite';
ALTER TABLE case_results ADD COLUMN token_saving DOUBLE;
ALTER TABLE case_results ADD COLUMN dropped_referenced INTEGER;
ALTER TABLE case_results ADD COLUMN input_tokens BIGINT;
ALTER TABLE case_results ADD COLUMN output_tokens BIGINT;
ALTER TABLE case_results ADD COLUMN cost DOUBLE;
