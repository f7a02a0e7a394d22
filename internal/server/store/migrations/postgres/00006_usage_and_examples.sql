ALTER TABLE "skills" ADD COLUMN "teaching" text NOT NULL DEFAULT '';
CREATE TABLE "projects" ("id" character varying NOT NULL, "pins" text NOT NULL, "day" bigint NOT NULL, PRIMARY KEY ("id"));
CREATE TABLE "tasks" ("id" character varying NOT NULL, "at" timestamptz NOT NULL, "chain" character varying NOT NULL, "text" text NOT NULL, "skill_id" character varying NOT NULL, "matched" boolean NOT NULL, "collections" text NOT NULL, PRIMARY KEY ("id"));
CREATE INDEX "task_at" ON "tasks" ("at");
CREATE TABLE "visits" ("id" character varying NOT NULL, "skill_id" character varying NOT NULL, "day" bigint NOT NULL, PRIMARY KEY ("id"));
CREATE TABLE "tallies" ("id" character varying NOT NULL, "day" bigint NOT NULL, "revision" bigint NOT NULL, "project" character varying NOT NULL, "agent" character varying NOT NULL, "suggested" bigint NOT NULL, "fetched" bigint NOT NULL, "invoked" bigint NOT NULL, "skill_id" character varying NOT NULL, PRIMARY KEY ("id"), CONSTRAINT "tallies_skills_skill" FOREIGN KEY ("skill_id") REFERENCES "skills" ("id") ON DELETE NO ACTION);
CREATE INDEX "tally_day" ON "tallies" ("day");
CREATE INDEX "tally_skill_id_day" ON "tallies" ("skill_id", "day");
