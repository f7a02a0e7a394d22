ALTER TABLE "tokens" ADD COLUMN "self_made" boolean NOT NULL DEFAULT false;
