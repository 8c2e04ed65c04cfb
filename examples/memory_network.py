"""A network of your own, with a memory and with attention over the four founders.

python train.py --config smoke --set network=examples/memory_network.py:Attentive --out runs/own
python evaluate.py --policy runs/own --trust-code
"""

import torch
from torch import nn

import gridfound_env

LAYOUT = gridfound_env.Game().layout
PARCELS, PARCEL_VALUES = LAYOUT.shapes["parcels"]
FOUNDER_VALUES = LAYOUT.shapes["founders"][1]
FOCUS = LAYOUT.columns["parcels"]["focus"]


class Attentive(nn.Module):
    memory_size = 32

    def __init__(self, observation_size, action_count, width=128, small=32):
        super().__init__()
        inputs = observation_size - PARCELS * PARCEL_VALUES + PARCEL_VALUES
        self.read = nn.Sequential(nn.Linear(inputs, width), nn.LayerNorm(width), nn.ReLU())
        self.founder = nn.Sequential(nn.Linear(FOUNDER_VALUES, small), nn.ReLU())
        self.question = nn.Linear(width, small)
        self.remember = nn.GRUCell(2 * small, self.memory_size)
        self.mix = nn.Sequential(nn.Linear(width + small + self.memory_size, width), nn.ReLU())
        self.logits, self.value = nn.Linear(width, action_count), nn.Linear(width, 1)
        self.wanted = nn.Linear(width, PARCEL_VALUES)

    def forward(self, observations, masks, memory):
        parcels = LAYOUT.block(observations, "parcels")
        in_focus = (parcels[..., FOCUS].mT @ parcels)[:, 0]
        rest = observations[:, LAYOUT.blocks["parcels"].stop :]
        seen = self.read(torch.cat([rest, in_focus], 1))

        # The position decides which founders to look at.
        founders, question = (
            self.founder(LAYOUT.block(observations, "founders")),
            self.question(seen),
        )
        weights = (founders * question[:, None]).sum(2, keepdim=True).softmax(1)
        noticed = (weights * founders).sum(1)
        memory = self.remember(torch.cat([question, noticed], 1), memory)
        hidden = self.mix(torch.cat([seen, noticed, memory], 1))

        # Actions 1 to 45 pick a parcel: score each by how well it matches what is wanted.
        logits = self.logits(hidden)
        logits[:, 1 : 1 + PARCELS] += (self.wanted(hidden)[:, None] @ parcels.mT)[:, 0]
        return logits, self.value(hidden)[:, 0], memory
