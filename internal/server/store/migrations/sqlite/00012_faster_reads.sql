ALTER TABLE `analyses` ADD COLUMN `skill_references` blob NULL;
-- ent cannot describe an index of an expression. This one is tallyLine in tallies.go, and its quotes hold tabs.
CREATE INDEX `tally_lines` ON `tallies` (`skill_id`, `day`, (day || '	' || revision || '	' || suggested || '	' || fetched || '	' || invoked || '	' || agent || '	' || project_key || '	' || project));
