// Runs in the page's own world, and stands in for the pickers of the File System Access API, which CDP cannot answer.
//
// Opening is a file input's chooser and saving is a download, so a page gets no more than those give it: the files
// that the caller names, and one new file in the download folder for each click. It can write to no existing file.
// https://wicg.github.io/file-system-access/

/* exported replacePickers */

function replacePickers() {
  // They exist only in secure contexts.
  if (!('showSaveFilePicker' in window)) return;

  function requireActivation() {
    if (navigator.userActivation.isActive) return;
    throw new DOMException('Must be handling a user gesture to show a file picker.', 'SecurityError');
  }

  /** @param {{multiple?: boolean, webkitdirectory?: boolean}} settings @returns {Promise<File[]>} */
  function chooseFiles(settings) {
    requireActivation();
    const input = Object.assign(document.createElement('input'), { type: 'file' }, settings);
    // Nothing else refers to the input, and it must last until the files are given.
    waiting = input;
    return new Promise((resolve, reject) => {
      input.onchange = () => resolve([...(input.files ?? [])]);
      input.oncancel = () => reject(new DOMException('The user aborted a request.', 'AbortError'));
      waiting?.click();
    });
  }
  /** @type {HTMLInputElement | null} */
  let waiting = null;

  /** @param {File} file */
  function download(file) {
    const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(file), download: file.name });
    link.click();
    URL.revokeObjectURL(link.href);
  }

  /** An object that passes for one of the browser's own. @type {(type: Function, members: object) => any} */
  const instanceOf = (type, members) => Object.create(type.prototype, Object.getOwnPropertyDescriptors(members));

  /** @type {(initial: Blob, onClose: (content: Blob) => void) => WritableStream} */
  function writableFile(initial, onClose) {
    let content = initial;
    let position = 0;
    /** @param {number} size */
    const resized = (size) => new Blob([content.slice(0, size), new Uint8Array(Math.max(size - content.size, 0))]);
    const stream = new WritableStream({
      write(chunk) {
        const isCommand = !(chunk instanceof Blob) && typeof chunk?.type === 'string';
        const command = isCommand ? chunk : { type: 'write', data: chunk };
        position = command.position ?? position;
        if (command.type === 'truncate') {
          content = resized(command.size);
          position = Math.min(position, command.size);
        } else if (command.type === 'write') {
          const data = new Blob([command.data]);
          content = new Blob([resized(position), data, content.slice(position + data.size)]);
          position += data.size;
        }
      },
      close: () => onClose(content),
    });
    /** @param {unknown} chunk */
    function write(chunk) {
      const writer = stream.getWriter();
      const written = writer.write(chunk);
      writer.releaseLock();
      return written;
    }
    return Object.assign(stream, {
      write,
      seek: (/** @type {number} */ position) => write({ type: 'seek', position }),
      truncate: (/** @type {number} */ size) => write({ type: 'truncate', size }),
    });
  }

  /** @type {(type: Function, kind: string, name: string, members: object) => any} */
  function handle(type, kind, name, members) {
    const granted = async () => 'granted';
    const isSameEntry = async (/** @type {unknown} */ other) => other === self;
    const self = instanceOf(type, {
      kind,
      name,
      queryPermission: granted,
      requestPermission: granted,
      isSameEntry,
      ...members,
    });
    return self;
  }

  /** @param {File} file */
  function fileHandle(file) {
    return handle(FileSystemFileHandle, 'file', file.name, {
      getFile: async () => file,
      createWritable: async ({ keepExistingData = false } = {}) =>
        writableFile(keepExistingData ? file : new Blob(), (content) => {
          // With no type, the browser adds no extension to the name.
          file = new File([content], file.name, { type: 'application/octet-stream' });
          download(file);
        }),
    });
  }

  /** A folder that can be read. @type {(name: string, files: File[], depth: number) => unknown} */
  function folderHandle(name, files, depth) {
    const pathOf = (/** @type {File} */ file) => file.webkitRelativePath.split('/').slice(depth);
    /** @type {Map<string, any>} */
    const children = new Map();
    for (const [child, inside] of Map.groupBy(files, (file) => pathOf(file)[0])) {
      children.set(
        child,
        pathOf(inside[0]).length > 1 ? folderHandle(child, inside, depth + 1) : fileHandle(inside[0]),
      );
    }
    const getter = (/** @type {string} */ kind) => async (/** @type {string} */ child) => {
      if (children.get(child)?.kind === kind) return children.get(child);
      throw new DOMException('A requested file or directory could not be found.', 'NotFoundError');
    };
    const iterator = (/** @type {'entries' | 'keys' | 'values'} */ method) =>
      async function* () {
        yield* children[method]();
      };
    return handle(FileSystemDirectoryHandle, 'directory', name, {
      getFileHandle: getter('file'),
      getDirectoryHandle: getter('directory'),
      entries: iterator('entries'),
      keys: iterator('keys'),
      values: iterator('values'),
      [Symbol.asyncIterator]: iterator('entries'),
    });
  }

  Object.assign(window, {
    async showOpenFilePicker({ multiple = false } = {}) {
      return (await chooseFiles({ multiple })).map(fileHandle);
    },
    async showDirectoryPicker() {
      const files = await chooseFiles({ webkitdirectory: true });
      return folderHandle(files[0]?.webkitRelativePath.split('/')[0] ?? '', files, 1);
    },
    /** @param {{suggestedName?: string, types?: {accept?: Record<string, string | string[]>}[]}} options */
    async showSaveFilePicker({ suggestedName, types } = {}) {
      requireActivation();
      const name = suggestedName || 'download';
      const [extension = ''] = Object.values(types?.[0]?.accept ?? {}).flat();
      return fileHandle(new File([], name.includes('.') ? name : name + extension));
    },
  });
}
