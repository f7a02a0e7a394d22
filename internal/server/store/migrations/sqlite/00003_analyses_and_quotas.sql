CREATE TABLE "analyses" (
  "id" text NOT NULL,
  "format" integer NOT NULL,
  "content_id" text NOT NULL,
  "body" blob NOT NULL,
  "terms" blob NOT NULL,
  PRIMARY KEY ("id"),
  CONSTRAINT "analyses_contents_analysis" FOREIGN KEY ("content_id") REFERENCES "contents" ("id") ON DELETE CASCADE
);
CREATE UNIQUE INDEX "analyses_content_id_key" ON "analyses" ("content_id");

ALTER TABLE "change_log" ADD COLUMN "was_name" text NOT NULL DEFAULT '';
ALTER TABLE "change_log" ADD COLUMN "was_user_only" bool NOT NULL DEFAULT false;
ALTER TABLE "revisions" ADD COLUMN "bytes" integer NOT NULL DEFAULT 0;
ALTER TABLE "skills" ADD COLUMN "stored_bytes" integer NOT NULL DEFAULT 0;

-- A private revision counts 1 KiB, and its text if the one before had another.
UPDATE "revisions" SET "bytes" = 1024 + coalesce((
  SELECT octet_length(c."header") + octet_length(c."body") FROM "contents" c
  WHERE c."id" = "revisions"."content_id" AND NOT EXISTS (
    SELECT 1 FROM "revisions" earlier
    WHERE earlier."skill_id" = "revisions"."skill_id" AND earlier."number" = "revisions"."number" - 1 AND earlier."content_id" = c."id"
  )
), 0)
WHERE "skill_id" IN (SELECT "id" FROM "skills" WHERE "owner" <> '');

UPDATE "skills" SET "stored_bytes" = (
  SELECT coalesce(sum(r."bytes"), 0) FROM "revisions" r WHERE r."skill_id" = "skills"."id" AND r."content_id" IS NOT NULL
) + (
  SELECT coalesce(sum("size"), 0) FROM (
    SELECT DISTINCT f."blob_id", f."size" FROM "files" f JOIN "revisions" r ON r."content_id" = f."content_id" WHERE r."skill_id" = "skills"."id"
  ) AS "distinct_files"
)
WHERE "owner" <> '';
