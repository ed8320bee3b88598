/**
 * A Jakarta EE application that turns orders into invoices with a message-driven bean. It has no
 * Spillway classes in it: the server's configuration binds {@code jms/spillway}, {@code jms/orders}
 * and {@code jms/invoices} through the resource adapter.
 */
@NullMarked
package io.spillway.shop;

import org.jspecify.annotations.NullMarked;
