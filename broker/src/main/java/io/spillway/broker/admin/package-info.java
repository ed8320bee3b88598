/**
 * The broker's side of the admin interface: listings, the diagnosis, and an operator's actions. It
 * reads what queues and transactions count anyway, so traffic pays nothing for being watched.
 */
@NullMarked
package io.spillway.broker.admin;

import org.jspecify.annotations.NullMarked;
