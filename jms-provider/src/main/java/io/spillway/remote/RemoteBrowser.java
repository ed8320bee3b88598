package io.spillway.remote;

import io.spillway.link.BrowserLink;
import io.spillway.link.Delivery;
import java.util.List;
import java.util.function.LongFunction;

/** A browser whose position is kept by the client, so that it survives a reconnection. */
final class RemoteBrowser implements BrowserLink {
  private final LongFunction<List<Delivery>> pageFrom;
  private long nextKey;

  RemoteBrowser(LongFunction<List<Delivery>> pageFrom) {
    this.pageFrom = pageFrom;
    // Reading the empty page past the end reports a bad queue or selector at once.
    nextKey = Long.MAX_VALUE;
    nextPage();
    nextKey = 0;
  }

  @Override
  public List<Delivery> nextPage() {
    List<Delivery> page = pageFrom.apply(nextKey);
    nextKey = page.isEmpty() ? Long.MAX_VALUE : page.get(page.size() - 1).key() + 1;
    return page;
  }
}
