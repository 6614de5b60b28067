package dev.hubcap.router;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;

/** RocksDB's settings for a store of pages, which are seldom read and soon deleted. */
public final class WindowTuning implements RocksDBConfigSetter {
  /** The router keeps recent pages itself. */
  private static final long CACHE_BYTES = 4L * 1024 * 1024;

  private final Cache cache = new LRUCache(CACHE_BYTES);

  @Override
  public void setConfig(String storeName, Options options, Map<String, Object> settings) {
    options.setTableFormatConfig(
        ((BlockBasedTableConfig) options.tableFormatConfig()).setBlockCache(cache));
    options.setMaxWriteBufferNumber(2);
    options.setCompressionType(CompressionType.LZ4_COMPRESSION);
  }

  @Override
  public void close(String storeName, Options options) {
    cache.close();
  }
}
