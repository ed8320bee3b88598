/**
 * What all of a broker's queues are stored in: the journal, the spill files and the scratch file,
 * with the budgets for memory and disk. Start at {@link io.spillway.broker.storage.Storage}.
 */
@NullMarked
package io.spillway.broker.storage;

import org.jspecify.annotations.NullMarked;
