// The size of node_modules after installing each library alone. Ours comes from `npm pack`'s file, without engines.
import { existsSync, lstatSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { labelOf, PEERS } from '../peers/catalog.mjs';
import { notMeasured, whole } from '../peers/figures.mjs';
import { folderOf, installProject, npm } from '../peers/install.mjs';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const MAX_MIB = 100;

export async function measure() {
  const ours = packedSize();
  const met = ours.onDisk < MAX_MIB;
  const lines = [{ measure: 'Installed size: Veridict', result: shown(ours), target: `under ${MAX_MIB} MiB`, met }];
  for (const peer of PEERS) {
    const measure = `Installed size: ${labelOf(peer)}`;
    try {
      lines.push({ measure, result: shown(sizeOf(folderOf(peer))) });
    } catch (error) {
      lines.push({ measure, result: notMeasured(error) });
    }
  }
  return lines;
}

function packedSize() {
  const scratch = mkdtempSync(join(tmpdir(), 'veridict-size-'));
  try {
    console.error('Packing and installing Veridict');
    npm(ROOT, 'pack', '--pack-destination', scratch);
    const [file] = readdirSync(scratch);
    const project = join(scratch, 'project');
    installProject(project, { veridict: `file:../${file}` });
    if (!existsSync(join(project, 'node_modules/veridict/dist/index.js'))) throw new Error('The package has no code.');
    return sizeOf(project);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** In MiB. On disk, each file and folder counts as whole blocks of 4 KiB, so that the file system does not matter. */
function sizeOf(project) {
  const size = { onDisk: 0, content: 0 };
  const folders = [join(project, 'node_modules')];
  for (const folder of folders) {
    for (const name of readdirSync(folder)) {
      const stats = lstatSync(join(folder, name));
      if (stats.isDirectory()) folders.push(join(folder, name));
      else if (stats.isFile()) {
        size.content += stats.size / 2 ** 20;
        size.onDisk += Math.ceil(stats.size / 4096) / 256;
      }
    }
  }
  return { ...size, onDisk: size.onDisk + folders.length / 256 };
}

const shown = ({ onDisk, content }) => `${whole(onDisk)} MiB on disk (${whole(content)} of content)`;
