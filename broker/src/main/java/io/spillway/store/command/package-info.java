/**
 * Every durable change, as a record that serializes itself into the journal. Commands hold no file
 * offsets, and applying one reads no clock, so replaying them gives the state that they gave at
 * first.
 */
@NullMarked
package io.spillway.store.command;

import org.jspecify.annotations.NullMarked;
