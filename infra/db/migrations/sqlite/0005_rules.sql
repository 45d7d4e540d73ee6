-- Both are NULL where the dealer named trump.
ALTER TABLE deal_results ADD COLUMN passed_to text;
ALTER TABLE deal_results ADD COLUMN turned_points integer;
