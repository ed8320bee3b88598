/**
 * How the adapter reaches a broker: the properties that name one, the provider's factories that
 * stand for each URL, and the resource through which a transaction manager recovers prepared
 * branches. Both directions of the adapter use this package, and it uses neither.
 */
@NullMarked
package io.spillway.ra.connect;

import org.jspecify.annotations.NullMarked;
