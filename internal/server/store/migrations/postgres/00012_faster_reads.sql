ALTER TABLE "analyses" ADD COLUMN "skill_references" bytea NULL;
