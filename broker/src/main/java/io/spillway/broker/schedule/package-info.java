/**
 * Jobs: messages that the broker keeps, and sends copies of by a cron line or at a period. Each
 * waits as a delayed message in one hidden queue, which {@link JobScheduler} consumes.
 */
@NullMarked
package io.spillway.broker.schedule;

import org.jspecify.annotations.NullMarked;
