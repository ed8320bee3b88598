/**
 * What every protocol's listener shares: the port, TLS, the threads that call the broker, and the
 * budgets for clients' bytes and state.
 */
@NullMarked
package io.spillway.protocol;

import org.jspecify.annotations.NullMarked;
