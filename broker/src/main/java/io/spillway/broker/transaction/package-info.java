/**
 * How sends and acknowledgements reach the stores, alone or together: the write buffer, large
 * transactions, reservations and the compound commit, and XA. Start at {@link
 * io.spillway.broker.transaction.MessageRouter}.
 */
@NullMarked
package io.spillway.broker.transaction;

import org.jspecify.annotations.NullMarked;
