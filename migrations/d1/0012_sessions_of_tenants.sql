DROP INDEX `sessions_by_tenant`;--> statement-breakpoint
CREATE INDEX `sessions_by_tenant` ON `sessions` (`tenant`,`owner`,`id`) WHERE tenant is not null;