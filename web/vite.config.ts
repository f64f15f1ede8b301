import { defineConfig } from 'vite';

export default defineConfig({
  // Relative addresses, so that the page also works under a reverse proxy's path.
  base: './',
  logLevel: 'warn',
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: false,
    reportCompressedSize: false,
    license: { fileName: 'LICENSES.md' },
  },
});
